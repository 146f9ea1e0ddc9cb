// A shuffle of a value of any type, which is moved a word at a time.
#pragma once
template <class T> T __from_lane(unsigned mask, T value, unsigned lane) {
    if constexpr (std::is_arithmetic_v<T>) {
        return __shfl_sync(mask, value, lane);
    } else {
        unsigned words[(sizeof(T) + 3) / 4] = {};
        memcpy(words, &value, sizeof(T));
        for (unsigned &word : words) word = __shfl_sync(mask, word, lane);
        memcpy(&value, words, sizeof(T));
        return value;
    }
}
