// Spends time in a method of a class template.
#include "subject.h"

namespace shop {

template <typename Price> struct Cart {
    NOT_INLINED void add(Price price) {
        burn_us(price);
    }
};

} // namespace shop

int main() {
    shop::Cart<long>().add(100000);
    KEEP_FRAME();
}
