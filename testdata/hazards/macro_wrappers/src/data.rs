fn data() {
    1; //~ none
}
