// Stands in for libdl.so.2 while the preloaded libraries are linked. It is never loaded.
//
// glibc 2.34 moved these functions into libc under a new version, and a library that is linked with
// that one loads on no earlier system. Linked with this, it asks for libdl.so.2 and for no version,
// which every glibc can give.
extern "C" void dlsym_stand_in() __asm__("dlsym");
extern "C" void dlvsym_stand_in() __asm__("dlvsym");

void dlsym_stand_in() {}
void dlvsym_stand_in() {}
