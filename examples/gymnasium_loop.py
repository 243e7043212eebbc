"""A plain Gymnasium loop: a baseline plays Hangman on words that it has not seen."""

import gymnasium as gym

import guessgym

env = gym.make("guessgym/Hangman-v0", split="test", render_mode="ansi")
agent = guessgym.make_agent("bigram", env)

observation, info = env.reset(seed=0)
over = False
while not over:
    action, _ = agent.predict(observation, action_masks=info["action_mask"])
    observation, reward, terminated, truncated, info = env.step(action)
    over = terminated or truncated

print(env.render())
print(f"The word was {info['word']}; mistakes: {info['mistakes']}")
