"""Run the tasks of an inlay plan on Spark. Start it with spark-submit."""

import json

import inlay_tasks
from inlay_tasks import Json
from pyspark import SparkContext, cloudpickle

# The executors need the inlay program, but not this folder.
cloudpickle.register_pickle_by_value(inlay_tasks)


def run(context: SparkContext, plan: Json, inlay: str = "inlay", threads: int = 1) -> list[Json]:
    """Run every task, then mark the dataset complete. spark.task.maxFailures bounds the retries."""
    command, job = inlay_tasks.command(inlay, threads), plan["job"]

    def call(task: Json | None) -> Json:
        return inlay_tasks.call(command, job, task)

    tasks: list[Json] = plan["tasks"]
    results = context.parallelize(tasks, max(len(tasks), 1)).map(call).collect()
    context.parallelize([None], 1).map(call).collect()
    return results


def main() -> None:
    args = inlay_tasks.parser(__doc__).parse_args()
    with SparkContext(appName="inlay") as context:
        inlay_tasks.report(run(context, json.load(args.plan), args.inlay, args.threads))


if __name__ == "__main__":
    main()
