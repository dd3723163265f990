import pyopencl as cl
import pytest


@pytest.fixture(name="context", scope="session")
def context_of_first_device() -> cl.Context:
    return cl.create_some_context(interactive=False)


@pytest.fixture(name="queue", scope="session")
def queue_in_context(context: cl.Context) -> cl.CommandQueue:
    return cl.CommandQueue(context)
