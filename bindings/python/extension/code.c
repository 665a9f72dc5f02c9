#include "code.h"

#if PY_VERSION_HEX < 0x030C0000
#define PyUnstable_Eval_RequestCodeExtraIndex _PyEval_RequestCodeExtraIndex
#define PyUnstable_Code_GetExtra _PyCode_GetExtra
#define PyUnstable_Code_SetExtra _PyCode_SetExtra
#endif

static Py_ssize_t extra_index;

static void code_facts_free(void *pointer) {
    struct code_facts *facts = pointer;
    if (facts) {
        Py_XDECREF(facts->suspensions);
        PyMem_Free(facts);
    }
}

int code_init(void) {
    extra_index = PyUnstable_Eval_RequestCodeExtraIndex(code_facts_free);
    if (extra_index < 0) {
        PyErr_SetString(PyExc_ImportError, "too many tools keep data with code objects");
        return -1;
    }
    return 0;
}

struct code_facts *code_facts(PyCodeObject *code) {
    void *facts = NULL;
    if (PyUnstable_Code_GetExtra((PyObject *)code, extra_index, &facts) < 0 || facts) {
        return facts;
    }
    facts = PyMem_Calloc(1, sizeof(struct code_facts));
    if (!facts || PyUnstable_Code_SetExtra((PyObject *)code, extra_index, facts) < 0) {
        PyMem_Free(facts);
        PyErr_NoMemory();
        return NULL;
    }
    return facts;
}
