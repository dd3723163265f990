import pyopencl as cl
import pytest


@pytest.fixture(name="queue", scope="session")
def queue_of_first_device() -> cl.CommandQueue:
    return cl.CommandQueue(cl.create_some_context(interactive=False))
