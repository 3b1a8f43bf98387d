"""Boards, seating, the clock and faults: a block goes in, and its records come out."""
