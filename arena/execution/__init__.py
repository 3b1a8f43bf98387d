"""Jobs, the places where they are done, and what happens when one fails."""
