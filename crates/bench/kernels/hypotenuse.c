#include <math.h>

double hypotenuse(double a, double b)
{
    return sqrt(pow(a, 2) + pow(b, 2));
}
