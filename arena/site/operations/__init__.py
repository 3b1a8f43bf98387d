"""Running the site: its folder, its server, its backups, and the play behind its pages."""
