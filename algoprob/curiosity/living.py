"""A controller in a world: one step of its life, and an exam."""

from algoprob.curiosity.controllers import Controller
from algoprob.curiosity.worlds import Info, World

EXAM_STEPS = 10_000  # in the cheese maze, a standard error of about 0.02


def take_step(
    world: World, agent: Controller, observation: int, step: int
) -> tuple[int, int, int, float, Info]:
    """The action, the observation that followed, the one to go on from, the external reward and the info.

    The two observations differ where an episode ends. Steps count from 1.
    """
    action = agent.act(observation)
    following, reward, terminated, truncated, info = world.step(action)
    observation = following
    if terminated or truncated or (agent.trial and step % agent.trial == 0 and world.restartable):
        observation = world.reset()[0]
        agent.begin_episode()
    agent.learn(action, reward, observation)
    return action, following, observation, reward, info


def fresh_score(world: World, agent: Controller, steps: int = EXAM_STEPS) -> float:
    """The external reward a step, from a new start and with new random numbers."""
    observation, total = world.reset()[0], 0.0
    for step in range(1, steps + 1):
        _, _, observation, reward, _ = take_step(world, agent, observation, step)
        total += reward
    return total / steps
