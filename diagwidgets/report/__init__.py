"""One self-contained HTML page, with no scripts and no network."""
