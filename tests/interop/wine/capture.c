/* Runs the command line in its one argument, and prints the output once the pipe has ended, as a script does. */
#include <stdio.h>
#include <windows.h>

int main(int count, char **words) {
    SECURITY_ATTRIBUTES inheritable = {sizeof inheritable, NULL, TRUE};
    HANDLE reader, writer, leaked, us = GetCurrentProcess();
    /* The child also inherits a copy that it is not told of, as the children of PowerShell do. */
    if (count != 2 || !CreatePipe(&reader, &writer, &inheritable, 0) ||
        !DuplicateHandle(us, writer, us, &leaked, 0, TRUE, DUPLICATE_SAME_ACCESS)) {
        return 1;
    }
    STARTUPINFOA start = {.cb = sizeof start, .dwFlags = STARTF_USESTDHANDLES, .hStdOutput = writer, .hStdError = writer};
    PROCESS_INFORMATION child;
    if (!CreateProcessA(NULL, words[1], NULL, NULL, TRUE, 0, NULL, NULL, &start, &child)) {
        return 1;
    }
    CloseHandle(writer);
    CloseHandle(leaked);

    char bytes[4096];
    DWORD length;
    while (ReadFile(reader, bytes, sizeof bytes, &length, NULL)) {
        fwrite(bytes, 1, length, stdout);
    }
    return 0;
}
