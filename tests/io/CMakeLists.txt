subutai_test(io SOURCES output_file_test.cpp text_input_test.cpp)
