# Compiled as it stands, since its methods run for each record that is written.
