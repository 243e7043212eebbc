def test_the_example_learns(gains):
    assert gains("rllib_ppo.py")["RLlib"] > 3
