package dev.gpuvitals.bindings.dcgm;

import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

@EnabledIfEnvironmentVariable(named = RealDcgmTest.VARIABLE, matches = ".+", disabledReason = "set it to a libdcgm")
class RealDcgmTest extends DcgmContract {
    static final String VARIABLE = "GPU_VITALS_TEST_LIBDCGM";

    @Override
    String library() {
        return System.getenv(VARIABLE);
    }
}
