"""From the chips won at each table to ratings with honest intervals. Pure."""
