// Loads and stores with hints for the caches. Most hints change no result, and are dropped.
#pragma once

#define __LOAD(name) template <class T> T name(const T *from) { return *from; }
__LOAD(__ldg) __LOAD(__ldca) __LOAD(__ldcs) __LOAD(__ldlu)
#undef __LOAD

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
template <class T> void __stcs(T *to, std::remove_cv_t<T> value) { *to = value; }
template <class T> void __stwb(T *to, std::remove_cv_t<T> value) { *to = value; }
