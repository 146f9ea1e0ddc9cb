// The reader makes one of these from a list in braces, and sets its two members.
#pragma once
namespace std {

template <class T> class initializer_list {
    const T *__first;
    size_t __length;

public:
    typedef T value_type;
    typedef const T &reference, &const_reference, *iterator, *const_iterator;
    typedef size_t size_type;
    constexpr initializer_list() : __first(nullptr), __length(0) {}
    constexpr size_t size() const { return __length; }
    constexpr const T *begin() const { return __first; }
    constexpr const T *end() const { return __first + __length; }
};

}
