// <windows.h> defines these ordinary words as macros. Each public header opens by hiding them, and
// ends by restoring them, so this has no include guard.
#pragma push_macro("min")
#undef min
#pragma push_macro("max")
#undef max
#pragma push_macro("near")
#undef near
#pragma push_macro("far")
#undef far
#pragma push_macro("small")
#undef small
