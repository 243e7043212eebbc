"""Mastermind as a guessgym game. Its parts load when they are first used."""

import guessgym

guessgym.register_game(
    guessgym.GameSpec(
        name="mastermind",
        env_id="guessgym_mastermind/Mastermind-v0",
        score="guesses",
        engine="guessgym_mastermind.game:Mastermind",
        agents="guessgym_mastermind.agents:AGENTS",
        reference="knuth",
    )
)
