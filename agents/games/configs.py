"""Which of the bundled training configs to try first."""

RECOMMENDED = {
    game: {"quick": f"{game}-fast", "strongest": strongest}
    for game, strongest in {
        "hangman": "hangman-windows",
        "adversarial-hangman": "adversarial-hangman-hosts",
        "guess-who": "guess-who",
        "guess-who-boards": "guess-who-boards",
    }.items()
}
