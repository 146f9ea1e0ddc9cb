// Loads and stores with hints for the caches.
#pragma once

// Each marks the accesses of the function that calls it. See `lower/caches.rs`.
void __hint_read_only() __opencl__("__hint_read_only");
void __hint_streaming() __opencl__("__hint_streaming");

#define __LOAD(name, hint) \
    template <class T> T name(const T *from) { \
        if constexpr (__has_ptx) hint(); \
        return *from; \
    }
__LOAD(__ldg, __hint_read_only) __LOAD(__ldcs, __hint_streaming) __LOAD(__ldlu, __hint_streaming)
#undef __LOAD
template <class T> T __ldca(const T *from) { return *from; }

// These go past the cache that only one block sees, so programs use them to talk to other blocks. A vector is moved in
// words, since it cannot be copied if it is `volatile`.
template <class T> using __WordOf = std::conditional_t<alignof(T) >= 4, unsigned, std::conditional_t<alignof(T) == 2, unsigned short, unsigned char>>;
template <class T> union __InWords { T whole; __WordOf<T> words[sizeof(T) / sizeof(__WordOf<T>)]; };

template <class T> T __ldcv(const T *from) {
    if constexpr (std::is_arithmetic_v<T>) {
        return *(const volatile T *)from;
    } else {
        __InWords<T> value;
        const volatile __WordOf<T> *next = (const volatile __WordOf<T> *)from;
        for (__WordOf<T> &word : value.words) word = *next++;
        return value.whole;
    }
}

// Only the pointer decides the type.
template <class T> void __stwt(T *to, std::remove_cv_t<T> value) {
    if constexpr (std::is_arithmetic_v<T>) {
        *(volatile T *)to = value;
    } else {
        __InWords<T> own = { value };
        volatile __WordOf<T> *next = (volatile __WordOf<T> *)to;
        for (__WordOf<T> word : own.words) *next++ = word;
    }
}

template <class T> T __ldcg(const T *from) { return __ldcv(from); }
template <class T> void __stcg(T *to, std::remove_cv_t<T> value) { __stwt(to, value); }
template <class T> void __stwb(T *to, std::remove_cv_t<T> value) { *to = value; }
template <class T> void __stcs(T *to, std::remove_cv_t<T> value) {
    if constexpr (__has_ptx) __hint_streaming();
    *to = value;
}
