"""The hosted competition: a Django site, and the process that plays its matches."""
