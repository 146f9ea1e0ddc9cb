// The letter of each type, as the Itanium ABI mangles it. A reference to a constant has the capital letter.
template <class T> struct Letter { static const char value = '?'; };
template <class T> struct Letter<const T &> { static const char value = Letter<T>::value - 32; };
#define LETTER(T, letter) template <> struct Letter<T> { static const char value = letter; };
LETTER(void, 'v') LETTER(bool, 'b') LETTER(char, 'c') LETTER(signed char, 'a') LETTER(unsigned char, 'h')
LETTER(short, 's') LETTER(unsigned short, 't') LETTER(int, 'i') LETTER(unsigned, 'j') LETTER(long, 'l') LETTER(unsigned long, 'm')
LETTER(long long, 'x') LETTER(unsigned long long, 'y') LETTER(float, 'f') LETTER(double, 'd')
#undef LETTER
