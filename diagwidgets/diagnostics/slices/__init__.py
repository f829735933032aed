"""Rules under which a model errs more often than chance allows."""
