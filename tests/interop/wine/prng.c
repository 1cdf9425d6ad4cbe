/* bcryptprimitives.dll, which Wine 8 lacks. Without it a Rust program exits at once, and in silence. */
#include <windows.h>

#include <ntsecapi.h>

__declspec(dllexport) BOOL WINAPI ProcessPrng(BYTE *bytes, SIZE_T length) {
    return RtlGenRandom(bytes, (ULONG)length);
}
