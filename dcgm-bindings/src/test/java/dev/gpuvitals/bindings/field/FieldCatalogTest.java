package dev.gpuvitals.bindings.field;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class FieldCatalogTest {
    @Test
    void findsAFieldByIdAndByEachName() {
        Field power = FieldCatalog.get(155);

        assertThat(power.type()).isEqualTo(Field.Type.DOUBLE);
        assertThat(power.level()).isEqualTo(Field.Level.GPU);
        assertThat(FieldCatalog.byName("DCGM_FI_DEV_POWER_USAGE")).contains(power);
        assertThat(FieldCatalog.byName("DCGM_FI_DEV_BOARD_POWER_WATTS")).contains(power);
        assertThat(FieldCatalog.get(1).scope()).isEqualTo(Field.Scope.GLOBAL);
    }

    @Test
    void knowsWhatItLacks() {
        assertThat(FieldCatalog.byId(0)).isEmpty();
        assertThat(FieldCatalog.byName("dcgm_fi_dev_power_usage")).isEmpty();
        assertThatIllegalArgumentException().isThrownBy(() -> FieldCatalog.get(-1));
    }

    @Test
    void noIdOrNameIsUsedTwice() {
        assertThat(FieldCatalog.all().stream().map(Field::id)).isSorted().doesNotHaveDuplicates();
        assertThat(FieldCatalog.all().stream().flatMap(f -> Stream.concat(Stream.of(f.name()), f.aliases().stream())))
                .doesNotHaveDuplicates();
    }

    @Test
    void profilingFieldsAreNamedSo() {
        assertThat(FieldCatalog.all().stream().filter(Field::isProfiling))
                .isNotEmpty()
                .allMatch(field -> field.name().startsWith("DCGM_FI_PROF_"));
    }

    @Test
    void eachConstantIsTheIdOfItsName() throws IllegalAccessException {
        for (var constant : FieldIds.class.getFields()) {
            var field = FieldCatalog.byName("DCGM_FI_DEV_" + constant.getName())
                    .or(() -> FieldCatalog.byName("DCGM_FI_" + constant.getName()));
            assertThat(field.map(Field::id)).as(constant.getName()).contains(constant.getInt(null));
        }
    }
}
