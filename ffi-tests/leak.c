// Never frees its handles, to show that LeakSanitizer sees the library's memory.

#include "check.h"

int main(void) {
  for (int i = 0; i < 10; i++) option("top", "1");
}
