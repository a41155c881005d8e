"""Tasks for a Celery worker. Run as a script, it calls them and checks the results."""

import os

from celery import Celery, Task

WAIT_SECONDS = 60

app = Celery("celery_tasks", broker=os.environ["AMQP_URL"], backend="rpc://")
app.conf.update(task_acks_late=True, broker_transport_options={"confirm_publish": True})


@app.task(name="add")
def add(a: int, b: int) -> int:
    return a + b


@app.task(name="flaky", bind=True)
def flaky(task: Task) -> int:
    if task.request.retries < 2:
        raise task.retry(countdown=0.1)
    return task.request.retries


if __name__ == "__main__":
    sums = [add.delay(n, n) for n in range(50)]
    assert [result.get(WAIT_SECONDS) for result in sums] == list(range(0, 100, 2))
    assert (add.s(1, 2) | add.s(3)).delay().get(WAIT_SECONDS) == 6
    assert flaky.delay().get(WAIT_SECONDS) == 2
    assert app.control.ping(timeout=WAIT_SECONDS, limit=1) == [{"worker@ci": {"ok": "pong"}}]
    print("Celery: tasks, a chain, retries and remote control work")
