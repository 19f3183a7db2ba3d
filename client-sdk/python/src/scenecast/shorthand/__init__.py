"""Messages as plain values, in the short forms that a scene file has."""
