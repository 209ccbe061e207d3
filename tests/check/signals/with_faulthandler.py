"""Run as `with_faulthandler.py LIBRARY ACTION`. It turns faulthandler on and off as pytest does."""

import ctypes
import faulthandler
import sys
import threading

BYTES = ctypes.c_size_t(1 << 16)

acl = ctypes.CDLL(sys.argv[1])
stream, pinned, device = ctypes.c_void_p(), ctypes.c_void_p(), ctypes.c_void_p()
faulthandler.enable()
acl.aclInit(None)
acl.aclrtSetDevice(0)
acl.aclrtCreateStream(ctypes.byref(stream))
acl.aclrtMallocHost(ctypes.byref(pinned), BYTES)
acl.aclrtMalloc(ctypes.byref(device), BYTES, 0)
faulthandler.disable()
faulthandler.enable()

queued = threading.Event()


@ctypes.CFUNCTYPE(None, ctypes.c_void_p)
def fill(_):
    queued.wait()
    ctypes.memset(pinned, 7, BYTES.value)


acl.aclrtLaunchHostFunc(stream, fill, None)
acl.aclrtMemcpyAsync(device, BYTES, pinned, BYTES, 1, stream)
queued.set()
acl.aclrtSynchronizeStream(stream)
if sys.argv[2] == "faulty":
    ctypes.string_at(device, 1)
if sys.argv[2] == "crash":
    ctypes.string_at(8, 1)
print("done")
