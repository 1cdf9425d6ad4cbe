/* Saves its arguments to words.txt, in UTF-16, each followed by a NUL. */
#include <stdio.h>
#include <wchar.h>

int wmain(int count, wchar_t **words) {
    FILE *file = fopen("words.txt", "wb");
    if (!file) {
        return 1;
    }
    for (int index = 1; index < count; index++) {
        fwrite(words[index], sizeof(wchar_t), wcslen(words[index]) + 1, file);
    }
    return fclose(file);
}
