"""Answers SQL on one Spark session: a JSON string a line in, a JSON object a line out."""

import json
import os
import sys

# The JVM inherits standard output, so the answers get a descriptor of their own.
answers = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)

from pyspark.sql import SparkSession  # noqa: E402

SETTINGS: dict[str, str] = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.sql.session.timeZone": "UTC",
    # The tables of a test are tiny: planning and compiling cost more than running.
    "spark.sql.shuffle.partitions": "1",
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.codegen.wholeStage": "false",
    "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
}


def run(spark: SparkSession, statement: str) -> dict[str, object]:
    try:
        frame = spark.sql(statement)
        columns: list[str] = frame.columns
        if not columns:
            return {}
        names = [f"c{i}" for i in range(len(columns))]
        rows = frame.toDF(*names).selectExpr(*[f"CAST({name} AS STRING)" for name in names]).collect()
        return {"columns": columns, "rows": [list(row) for row in rows]}
    except Exception as error:
        return {"error": str(error).split("\nJVM stacktrace:")[0] or repr(error)}


def main() -> None:
    builder = SparkSession.builder.master("local[1]")
    for name, value in SETTINGS.items():
        builder = builder.config(name, value)
    spark = builder.getOrCreate()
    spark.sparkContext.setLogLevel("OFF")
    for line in sys.stdin:
        print(json.dumps(run(spark, json.loads(line))), file=answers, flush=True)
    spark.stop()


main()
