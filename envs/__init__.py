"""The games: data, rules, API shells, pictures and wrappers."""
