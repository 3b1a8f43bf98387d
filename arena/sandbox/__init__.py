"""Start, meter and stop a confined process."""
