"""Pages: the static report, and the parts of it that the site shares."""
