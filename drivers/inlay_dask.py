"""Run the tasks of an inlay plan on a Dask cluster."""

import json

import cloudpickle
import inlay_tasks
from distributed import Client
from inlay_tasks import Json

# The workers need the inlay program, but not this folder.
cloudpickle.register_pickle_by_value(inlay_tasks)


def run(client: Client, plan: Json, inlay: str = "inlay", threads: int = 1, retries: int = 3) -> list[Json]:
    """Run every task, then mark the dataset complete. A task that keeps failing raises its error."""
    command, job = inlay_tasks.command(inlay, threads), plan["job"]

    def call(task: Json | None) -> Json:
        return inlay_tasks.call(command, job, task)

    results: list[Json] = client.gather(client.map(call, plan["tasks"], retries=retries, pure=False))
    client.submit(call, None, retries=retries, pure=False).result()
    return results


def main() -> None:
    parser = inlay_tasks.parser(__doc__)
    parser.add_argument("--scheduler", required=True, help="its address, such as tcp://10.0.0.1:8786")
    args = parser.parse_args()
    with Client(args.scheduler) as client:
        inlay_tasks.report(run(client, json.load(args.plan), args.inlay, args.threads))


if __name__ == "__main__":
    main()
