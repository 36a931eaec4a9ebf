"""Live rooms: their database, their activities, and the snapshots that clients poll for."""
