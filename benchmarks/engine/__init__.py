"""How well and how fast the engine researches a small web on loopback."""
