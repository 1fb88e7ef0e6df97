"""The measured figures of docs/curiosity.md and docs/agents.md, with the time that each command takes."""

from common import ALGOPROB, timed

COMMANDS = (
    "progress --draw uniform --length 1000 --seeds 20",
    "explore --reward progress,error --seeds 20",
    "explore --reward none --controller random --steps 15000 --seeds 20",
    "explore --world other-rooms --reward progress,error --seeds 20",
    "explore --world other-rooms --reward none --controller random --steps 15000 --seeds 20",
    "explore --world maze --reward progress,error,none --until-reward --steps 30000 --seeds 20",
)

if __name__ == "__main__":
    for command in COMMANDS:
        result = timed(ALGOPROB, *command.split())
        print(f"$ algoprob {command}  # {result.seconds:.1f} s\n{result.output}")
