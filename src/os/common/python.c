/* A thread's frames cannot change while it is in a call of ours, so it may read them without the
 * interpreter's lock, as Python's own faulthandler does. The public functions for that need the
 * lock, which PyOpenCL and ctypes give up around a call. So this reads the structs themselves. */
#include "os/python.h"

#include "os/module.h"

#include <stdlib.h>
#include <string.h>

/* Offsets, from CPython's pystate.h, frameobject.h or pycore_frame.h, code.h and unicodeobject.h.
 * They are the same on all 64-bit systems. */
static const struct layout {
    const char *version;
    int frame, frame_within;    /* in a thread's state; and in what that leads to, or -1 */
    int caller, code, position; /* in a frame */
    int file;                   /* in code, where the function's name follows it */
    int ascii, other;           /* where a string's characters begin */
} layouts[] = {
    {"3.8.", 24, -1, 24, 32, 104, 104, 48, 72}, {"3.9.", 24, -1, 24, 32, 104, 104, 48, 72},
    {"3.10.", 24, -1, 24, 32, 96, 104, 48, 72}, {"3.11.", 56, 8, 48, 32, 56, 112, 48, 72},
    {"3.12.", 56, 0, 8, 0, 56, 112, 40, 56},    {"3.13.", 72, -1, 8, 0, 56, 112, 40, 56},
    {"3.14.", 72, -1, 8, 0, 56, 112, 40, 56}};

enum { OBJECT_TYPE = 8, STRING_LENGTH = 16, STRING_STATE = 32, INSTRUCTIONS_IN_3_11 = 184 };
enum { STRING_IS_COMPACT = 1 << 5, STRING_IS_ASCII = 1 << 6 };

/* From 3.14 on, a frame's reference to its code has flags in these bits. */
enum { REFERENCE_FLAGS = 3 };

static const struct layout *layout;
static const void *code_type;
static struct os_module interpreter;

#define FIND(name) ((name) || ((name) = (__typeof__(name))os_find_symbol(#name)))

static int (*Py_IsInitialized)(void);
static void *(*PyGILState_GetThisThreadState)(void);
static int (*PyUnstable_InterpreterFrame_GetLine)(const void *);
static int (*PyFrame_GetLineNumber)(const void *);
static int (*PyCode_Addr2Line)(const void *, int);

static const char *pointer_at(const void *object, int offset)
{
    return *(const char *const *)((const char *)object + offset);
}

/* Where Python is built without its lock, every object begins in another way. */
enum os_python os_python_find(void)
{
    static const char *(*Py_GetVersion)(void);
    const void *type_type = os_find_symbol("PyType_Type");
    if (!FIND(Py_GetVersion))
        return OS_NO_PYTHON;
    const char *version = Py_GetVersion();
    for (size_t i = 0; i < sizeof layouts / sizeof *layouts; i++)
        if (strncmp(version, layouts[i].version, strlen(layouts[i].version)) == 0)
            layout = &layouts[i];
    code_type = os_find_symbol("PyCode_Type");
    (void)FIND(PyUnstable_InterpreterFrame_GetLine);
    return layout && code_type && type_type && pointer_at(type_type, OBJECT_TYPE) == type_type &&
                   FIND(Py_IsInitialized) && FIND(PyGILState_GetThisThreadState) &&
                   FIND(PyFrame_GetLineNumber) && FIND(PyCode_Addr2Line) &&
                   (interpreter = os_module_around((void *)PyCode_Addr2Line)).size
               ? OS_PYTHON_KNOWN
               : OS_PYTHON_UNKNOWN;
}

bool os_is_in_python(const void *code)
{
    return (uintptr_t)code - (uintptr_t)interpreter.start < interpreter.size;
}

/* Only an instance of a subclass is not compact. */
static struct os_python_string string_of(const char *object)
{
    const unsigned state = *(const unsigned char *)(object + STRING_STATE);
    if (!(state & STRING_IS_COMPACT))
        return (struct os_python_string){"?", 1, 1};
    return (struct os_python_string){object +
                                         (state & STRING_IS_ASCII ? layout->ascii : layout->other),
                                     *(const size_t *)(object + STRING_LENGTH), state >> 2 & 7};
}

static bool has_frame_objects(void)
{
    return layout->caller == 24;
}

size_t os_python_frames(struct os_python_frame *frames, size_t room)
{
    const void *thread = Py_IsInitialized() ? PyGILState_GetThisThreadState() : NULL;
    const char *frame = thread ? pointer_at(thread, layout->frame) : NULL;
    size_t count = 0;
    if (frame && layout->frame_within >= 0)
        frame = pointer_at(frame, layout->frame_within);
    for (; frame && count < room; frame = pointer_at(frame, layout->caller)) {
        const char *code = pointer_at(frame, layout->code);
        const void *position = frame + layout->position;
        code -= (uintptr_t)code & REFERENCE_FLAGS;
        if (code && pointer_at(code, OBJECT_TYPE) == code_type)
            frames[count++] = (struct os_python_frame){
                frame, code,
                has_frame_objects() ? *(const unsigned *)position : *(const uintptr_t *)position,
                string_of(pointer_at(code, layout->file)),
                string_of(pointer_at(code, layout->file + (int)sizeof(void *)))};
    }
    return count;
}

int os_python_line(const struct os_python_frame *frame)
{
    if (has_frame_objects())
        return PyFrame_GetLineNumber(frame->own);
    if (PyUnstable_InterpreterFrame_GetLine)
        return PyUnstable_InterpreterFrame_GetLine(frame->own);
    return PyCode_Addr2Line(frame->code,
                            (int)(frame->position - (uintptr_t)frame->code - INSTRUCTIONS_IN_3_11));
}

/* The rest runs Python code, through the stable ABI. The interpreter's lock guards its state. */

static int (*PyArg_ParseTuple)(void *, const char *, ...);
static void *(*Py_BuildValue)(const char *, ...);
static os_python_callback *given_callback;

static void *call_back(void *self, void *arguments)
{
    unsigned long long a, b, c;
    (void)self;
    if (!PyArg_ParseTuple(arguments, "KKK", &a, &b, &c))
        return NULL;
    given_callback(a, b, c);
    return Py_BuildValue("");
}

/* PyGILState_Check says yes to all once there has been a second interpreter. */
static bool holds_lock(void)
{
    static void *(*PyThreadState_GetUnchecked)(void);
    if (!FIND(PyThreadState_GetUnchecked))
        PyThreadState_GetUnchecked = (void *(*)(void))os_find_symbol("_PyThreadState_UncheckedGet");
    const void *own = Py_IsInitialized() ? PyGILState_GetThisThreadState() : NULL;
    return own && PyThreadState_GetUnchecked && PyThreadState_GetUnchecked() == own;
}

char *os_python_update(const char *text, os_python_callback *callback, bool *has_failed)
{
    enum { FILE_INPUT = 257, TAKES_TUPLE = 1 };
    static const char name[] = "_clsan_layer";
    static const struct {
        const char *name;
        void *(*function)(void *, void *);
        int flags;
        const char *help;
    } method = {"callback", call_back, TAKES_TUPLE, NULL};
    static void *(*PyErr_Occurred)(void), *(*PyImport_GetModuleDict)(void);
    static void *(*PyDict_GetItemString)(void *, const char *);
    static void *(*Py_CompileString)(const char *, const char *, int);
    static void *(*PyImport_ExecCodeModule)(const char *, void *);
    static void *(*PyCFunction_NewEx)(const void *, void *, void *);
    static void *(*PyObject_CallMethod)(void *, const char *, const char *, ...);
    static int (*PyBytes_AsStringAndSize)(void *, char **, ptrdiff_t *);
    static void (*PyErr_Clear)(void), (*Py_DecRef)(void *);
    if (!holds_lock() || !FIND(PyErr_Occurred) || PyErr_Occurred() ||
        !FIND(PyImport_GetModuleDict) || !FIND(PyDict_GetItemString) || !FIND(Py_CompileString) ||
        !FIND(PyImport_ExecCodeModule) || !FIND(PyCFunction_NewEx) || !FIND(PyObject_CallMethod) ||
        !FIND(PyBytes_AsStringAndSize) || !FIND(PyErr_Clear) || !FIND(Py_DecRef) ||
        !FIND(PyArg_ParseTuple) || !FIND(Py_BuildValue))
        return NULL;
    given_callback = callback;
    void *module = PyDict_GetItemString(PyImport_GetModuleDict(), name);
    void *code = module ? NULL : Py_CompileString(text, OS_PYTHON_OWN_FILE, FILE_INPUT);
    void *made = code ? module = PyImport_ExecCodeModule(name, code) : NULL;
    void *result =
        module ? PyObject_CallMethod(module, "update", "N", PyCFunction_NewEx(&method, NULL, NULL))
               : NULL;
    char *bytes, *copy = NULL;
    ptrdiff_t length;
    *has_failed = !result || PyBytes_AsStringAndSize(result, &bytes, &length) != 0;
    if (!*has_failed && (copy = calloc(1, (size_t)length + 2)))
        memcpy(copy, bytes, (size_t)length);
    PyErr_Clear();
    Py_DecRef(result);
    Py_DecRef(made);
    Py_DecRef(code);
    return copy;
}
