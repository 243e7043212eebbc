"""Play in a browser. The page only draws what the server tells it."""
