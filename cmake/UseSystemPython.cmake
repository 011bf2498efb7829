# Runs on the files of the .deb before they are packed. The packages that it depends on serve the
# system's Python, and another python3 may come first on $PATH.
set(script ${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}/bin/subutai-lab)
file(READ ${script} text)
string(REPLACE "#!/usr/bin/env python3" "#!/usr/bin/python3" text "${text}")
file(WRITE ${script} "${text}")
