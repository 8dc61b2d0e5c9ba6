// Part of Oribi's drop-in for easi.
#ifndef ORIBI_EASI_SPECIAL_H
#define ORIBI_EASI_SPECIAL_H

#include "../Component.h"

namespace easi {

// The component of this name, for one point.
struct STRESS_STR_DIP_SLIP_AM {
    struct in {
        double mu_d, mu_s, strike, dip, s_zz, cohesion, R, DipSlipFaulting, s2ratio;
    } i;

    struct out {
        double b_xx, b_yy, b_zz, b_xy, b_yz, b_xz;
    } o;

    void evaluate() {
        static const Component model(
            "Special.h", "!STRESS_STR_DIP_SLIP_AM {}",
            {"DipSlipFaulting", "R", "cohesion", "dip", "mu_d", "mu_s", "s2ratio", "s_zz", "strike"});
        Query query(1, 9);
        unsigned input = 0;
        for (double value : {i.DipSlipFaulting, i.R, i.cohesion, i.dip, i.mu_d, i.mu_s, i.s2ratio, i.s_zz, i.strike}) {
            query.x(0, input++) = value;
        }
        ArraysAdapter<> results;
        results.addBindingPoint("b_xx", &o.b_xx);
        results.addBindingPoint("b_yy", &o.b_yy);
        results.addBindingPoint("b_zz", &o.b_zz);
        results.addBindingPoint("b_xy", &o.b_xy);
        results.addBindingPoint("b_yz", &o.b_yz);
        results.addBindingPoint("b_xz", &o.b_xz);
        model.evaluate(query, results);
    }
};

} // namespace easi

#endif
