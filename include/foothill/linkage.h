/* Macros that let the SDK's headers be both C and C++. */
#ifndef FOOTHILL_LINKAGE_H_
#define FOOTHILL_LINKAGE_H_

#ifdef __cplusplus
#define FOOTHILL_BEGIN_C_API \
  extern "C" {               \
  _Pragma("GCC visibility push(default)")
#define FOOTHILL_END_C_API      \
  _Pragma("GCC visibility pop") \
  }
/* As in C, the enum can hold any int, so a bad value can be passed and refused. */
#define FOOTHILL_C_ENUM enum : int
#else
#define FOOTHILL_BEGIN_C_API _Pragma("GCC visibility push(default)")
#define FOOTHILL_END_C_API _Pragma("GCC visibility pop")
#define FOOTHILL_C_ENUM enum
#endif

#endif /* FOOTHILL_LINKAGE_H_ */
