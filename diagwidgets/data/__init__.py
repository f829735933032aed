"""Files and frames in; column kinds, target, split and encoding out."""
