"""Makes a call that fails, through ctypes, which gives up the interpreter's lock for it."""

import ctypes
import threading

loader = ctypes.CDLL("libOpenCL.so.1")
loader.clGetPlatformIDs(0, None, ctypes.byref(ctypes.c_uint()))


class Größe:
    def __init__(self):
        loader.clFinish(None)  # innermost


def 生成():
    yield Größe()  # in a generator


def work():
    list(生成())  # in a thread


thread = threading.Thread(target=work)
thread.start()
thread.join()
loader.clFinish(None)  # the same call elsewhere
