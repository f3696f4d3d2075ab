"""Where there are people: by a network, or without one by their silhouettes."""
