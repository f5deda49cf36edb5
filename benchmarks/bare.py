"""The least that FastAPI and SQLAlchemy can do to keep a run: `python -m benchmarks.bare DATABASE PORT`.

It checks nothing, has no tokens, and keeps only each result's case, median and samples. It is as durable as
Warpboard, whose database settings it shares.
"""

import sys
from array import array

import orjson
import sqlalchemy as sa
import uvicorn
from fastapi import FastAPI, Request

from warpboard.app.database import Database

metadata = sa.MetaData()
runs = sa.Table(
    "runs", metadata, sa.Column("id", sa.Integer, primary_key=True), sa.Column("name", sa.Text, unique=True)
)
results = sa.Table(
    "results",
    metadata,
    sa.Column("run_id", sa.Integer, index=True),
    sa.Column("name", sa.Text),
    sa.Column("time", sa.Double),
    sa.Column("samples", sa.LargeBinary),
    sa.Index(None, "name", "run_id"),
)
app = FastAPI()


@app.post("/runs", status_code=201)
async def submit(request: Request) -> None:
    run = orjson.loads(await request.body())
    with app.state.database.write() as connection:
        run_id = connection.scalar(runs.insert().returning(runs.c.id), {"name": run["id"]})
        rows = [
            {
                "run_id": run_id,
                "name": f"{result['benchmark']}/{result['variant']}/{result['params']}",
                "time": result["metrics"]["time"]["value"],
                "samples": array("d", result["metrics"]["time"]["samples"]).tobytes(),
            }
            for result in run["results"]
        ]
        connection.execute(results.insert(), rows)


if __name__ == "__main__":
    app.state.database = Database(sys.argv[1])
    metadata.create_all(app.state.database.engine)
    uvicorn.run(app, port=int(sys.argv[2]), log_level="warning")
