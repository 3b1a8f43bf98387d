"""Who is invited: reading a course system's export, showing what it would change, and making that change."""
