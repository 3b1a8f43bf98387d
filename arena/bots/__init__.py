"""From what an author hands in to a process that answers: manifest, snapshot, runtime and connection."""
