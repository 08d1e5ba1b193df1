/* Preloaded by generate_import_environment.py: appends each name that native code asks for to ./getenv.log. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

char *getenv(const char *name) {
    static int log = -1;
    if (log < 0) log = open("getenv.log", O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    dprintf(log, "%s\n", name);
    size_t length = strlen(name);
    for (char **each = environ; each && *each; each++)
        if (!strncmp(*each, name, length) && (*each)[length] == '=') return *each + length + 1;
    return NULL;
}

char *secure_getenv(const char *name) { return getenv(name); }
