"""The work that goes on behind the pages. It keeps nothing in memory that it cannot lose."""
